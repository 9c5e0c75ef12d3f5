"""Terms from spreadsheets in the template format of ROBOT."""
