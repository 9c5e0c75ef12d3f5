"""Seeded graphs and queries, with few enough names that patterns meet."""

NODES = [":a", ":b", ":c", ":d", ":e"]
VALUES = [
    *NODES,
    '"x"',
    "'x'",
    '"x"^^<http://www.w3.org/2001/XMLSchema#string>',
    '"x"@en',
    "1",
    "1.0",
    ":absent",
]
VARIABLES = ["?v", "?w", "?x", "?y", "?z"]
PROPERTIES = [":p", ":q", ":r", ":s"]
GRAPHS = ["<urn:g>", "<urn:h>", "<urn:i>"]


def dataset(draw):
    """An update that fills three graphs, in which most properties keep to one."""
    homes = {}
    for name in PROPERTIES:
        for graph in draw.sample(GRAPHS, draw.choice([1, 1, 2])):
            for _ in range(draw.randint(2, 8)):
                subject, value = draw.choice([*NODES, "_:n"]), draw.choice([*NODES, *VALUES[:-1]])
                homes[f"{subject} {name} {value}"] = graph
    blocks = " ".join(f"GRAPH {graph} {{ {triple} }}" for triple, graph in homes.items())
    return f"PREFIX : <urn:> INSERT DATA {{ {blocks} }}"


def path(draw, depth=2):
    if not depth or draw.random() < 0.55:
        return draw.choice(PROPERTIES)
    form = draw.choice(["({})*", "({})*", "({})+", "({})?", "^({})", "{}/{}", "({}|{})"])
    return form.format(path(draw, depth - 1), path(draw, depth - 1))


def triple(draw):
    subject = draw.choice(VARIABLES * 4 + NODES + ["[]"])
    value = draw.choice(VARIABLES * 7 + VALUES + [f"[ :p {draw.choice(VARIABLES)} ]"] * 2)
    return f"{subject} {draw.choice(VARIABLES) if draw.random() < 0.04 else path(draw)} {value} ."


def condition(draw, depth):
    one, other = draw.sample(VARIABLES, 2)
    first, second = draw.choices(VALUES, k=2)
    simple = [
        f"{one} = {first}", f"{one} IN ({first}, {second})", f"{one} != {other}",
        f"{one} = {first} || {second} = {one}", f"!BOUND({one})", f"isIRI({one}) && {other} != :a",
    ]  # fmt: skip
    if depth and draw.random() < 0.45:
        word = draw.choice(["EXISTS", "NOT EXISTS", "!EXISTS", f"{one} = :a || EXISTS"])
        return f"{word} {group(draw, depth - 1)}"
    return draw.choice(simple)


def table(draw):
    rows = (f"({' '.join(draw.choices([*VALUES, *NODES, 'UNDEF'], k=2))})" for _ in range(3))
    if draw.random() < 0.6:
        return f"VALUES {draw.choice(VARIABLES)} {{ {' '.join(draw.choices(NODES, k=3))} }}"
    return f"VALUES ({' '.join(draw.sample(VARIABLES, 2))}) {{ {' '.join(rows)} }}"


def element(draw, depth):
    if not depth or draw.random() < 0.55:
        return triple(draw)
    choices = [
        lambda: f"OPTIONAL {group(draw, depth - 1)}",
        lambda: f"OPTIONAL {group(draw, depth - 1)}",
        lambda: f"MINUS {group(draw, depth - 1)}",
        lambda: f"{group(draw, depth - 1)} UNION {group(draw, depth - 1)}",
        lambda: group(draw, depth - 1),
        lambda: f"FILTER ({condition(draw, depth)})",
        lambda: f"FILTER ({condition(draw, depth)})",
        lambda: table(draw),
        lambda: f"BIND ({draw.choice(VARIABLES + NODES)} AS {draw.choice(VARIABLES)})",
        lambda: f"{{ {select(draw, depth - 1)} }}",
        lambda: f"GRAPH {draw.choice([*GRAPHS, '?g'])} {group(draw, depth - 1)}",
    ]
    return draw.choice(choices)()


def group(draw, depth):
    parts = [element(draw, depth) for _ in range(draw.randint(1, 2 + depth))]
    return f"{{ {' '.join(parts)} }}"


def select(draw, depth):
    one, two, three = draw.sample(VARIABLES, 3)
    if draw.random() < 0.1:
        label = draw.choice([f"{one} :s ?l", f"OPTIONAL {{ {one} :s ?l }}"])
        pattern = f"{{ {group(draw, depth)} {label} }}"
        return f"SELECT {one} ?l (COUNT(DISTINCT {two}) AS ?n) {pattern} GROUP BY {one} ?l"
    head, tail = draw.choice(
        [
            ("*", ""),
            ("*", table(draw)),
            (f"{one} {two}", ""),
            (f"{one} {two} {three}", table(draw)),
            (f"DISTINCT {one}", ""),
            (f"DISTINCT {one} {two}", ""),
            ("(COUNT(*) AS ?n)", ""),
            ("(COUNT(DISTINCT *) AS ?n)", ""),
            (f"{one} (COUNT({two}) AS ?n)", f"GROUP BY {one}"),
            (f"{one} (COUNT(DISTINCT {three}) AS ?n)", f"GROUP BY {one} HAVING (COUNT(*) > 1)"),
        ]
    )
    return f"SELECT {head} {group(draw, depth)} {tail}"


def query(draw):
    depth = draw.choice([1, 1, 2])
    if draw.random() < 0.9:
        return f"PREFIX : <urn:> {select(draw, depth)}"
    form = draw.choice(["ASK", "CONSTRUCT { ?x :to ?y }"])
    return f"PREFIX : <urn:> {form} {group(draw, depth)}"
