"""Curating a topic, one key a term."""

from functools import partial

from starlette.routing import Route

from kg.web.pages.review.curating import actions, pages
from kg.web.pages.review.curating.seats import Seats
from kg.web.pages.site import Site


def routes(site: Site) -> list[Route]:
    seats = Seats()
    writes: dict[str, actions.Action] = {
        "answer": partial(actions.answer, seats=seats),
        "undo": actions.undo,
        "sample": actions.sample,
        "edit": actions.edit,
        "migrate": actions.migrate,
    }
    return [
        site.page("/topics", pages.topics),
        site.action("/topics", actions.create),
        site.page("/topics/{name}", pages.or_migration(partial(pages.question, seats=seats))),
        site.page("/topics/{name}/answers", pages.answers),
        site.page("/topics/{name}/release", pages.migration),
        site.page("/topics/{name}/export/{kind}", pages.or_migration(pages.export)),
        *(
            site.action(f"/topics/{{name}}/{verb}", actions.if_current(write))
            for verb, write in writes.items()
        ),
    ]
