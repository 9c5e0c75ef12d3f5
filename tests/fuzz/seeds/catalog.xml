<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
    <group id="Folder Repository, directory=, recursive=false" prefer="public" xml:base="">
    <uri id="User Entered Import Resolution é" name="http://purl.obolibrary.org/obo/tst/imports/up.owl" uri="my%20mods/zz.obo"/>
    <rewriteURI uriStartString="http://example.org/" rewritePrefix="mirror/"/>
    <nextCatalog catalog="imports/catalog-v001.xml"/>
    </group>
</catalog>
