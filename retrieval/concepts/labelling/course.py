"""Where a labeller came from and goes next. It travels in the address, so Back and reload work."""

from dataclasses import dataclass, replace
from typing import Self

from django.http import Http404, HttpRequest
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from retrieval.concepts.models import Concept, Label
from retrieval.concepts.teaching.queues import Queue
from retrieval.fields import ids

MOST_PICKED = 200

_CHOICES: dict[str, str] = {Queue.CHECK: Label.Choice.RANDOM, Queue.IMPROVE: Label.Choice.HARD}


@dataclass(frozen=True)
class Course:
    """`picked` photos come first; then it leads `back`, or else on through the `queue`."""

    concept: str = ""
    queue: str = ""
    picked: tuple[int, ...] = ()
    back: str = ""

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        asked = request.GET
        picked = ids(asked.getlist("photo"))
        back, queue = asked.get("next", ""), asked.get("queue", "")
        return cls(
            concept=asked.get("concept", ""),
            queue=queue if queue in Queue.values and not picked else "",
            picked=tuple(picked[:MOST_PICKED]),
            back=back if back[:1] == "/" and url_has_allowed_host_and_scheme(back, None) else "",
        )

    def url(self, view: str, *arguments: int) -> str:
        query = {"concept": self.concept, "queue": self.queue, "next": self.back}
        given = {name: value for name, value in query.items() if value}
        return reverse(f"admin:{view}", args=arguments, query={**given, "photo": self.picked})

    def onward(self, view: str) -> str | None:
        """The next picked photo on the page `view`, or the way back. None if there is neither."""
        if self.picked:
            return replace(self, picked=self.picked[1:]).url(view, self.picked[0])
        return self.back or None

    def subject(self) -> Concept:
        """The concept that it names, or else the first."""
        for concept in Concept.objects.all():  # PostgreSQL would raise on a name with a NUL.
            if self.concept in ("", concept.name):
                return concept
        raise Http404("There is no such concept.")

    def choice(self, concept: str) -> str:
        """A queue draws a photo for one concept. Another is painted because it caught the eye."""
        return _CHOICES[self.queue] if self.queue and concept == self.concept else Label.Choice.HAND
