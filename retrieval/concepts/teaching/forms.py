from typing import Any

from django import forms

from retrieval.concepts.models import Concept
from retrieval.concepts.query_text import Vocabulary


def concept_called(word: str, among: list[Concept] | None = None) -> Concept | None:
    """The concept that a query would take this word for, with or without a detector."""
    concepts = {each.name: each for each in (Concept.objects.all() if among is None else among)}
    vocabulary = Vocabulary({name: concept.aliases for name, concept in concepts.items()})
    return concepts.get(vocabulary.meaning_of(word) or "")


class WordsField(forms.CharField):
    """A list of words, typed with commas between them."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        words = (word.strip() for word in super().clean(value).replace(";", ",").split(","))
        return list(dict.fromkeys(word for word in words if word))


class ConceptForm(forms.ModelForm):
    aliases = WordsField(
        label="Other names", required=False, max_length=500, help_text="Optional, with commas."
    )

    class Meta:
        model = Concept
        fields = ["name", "aliases"]

    def clean(self) -> dict[str, Any]:
        """A name may take over another's alias, as "forest" from foliage. An alias may not."""
        super().clean()
        others = list(Concept.objects.exclude(pk=self.instance.pk))
        for word in self.cleaned_data.get("aliases", []):
            if word not in self.instance.aliases and (taken := concept_called(word, others)):
                self.add_error("aliases", f"“{word}” already means “{taken}”.")
        return self.cleaned_data


class TeachForm(forms.Form):
    concept = forms.CharField()
    force = forms.BooleanField(required=False)

    def clean_concept(self) -> Concept:
        word = self.cleaned_data["concept"]
        if concept := concept_called(word):
            return concept
        known = ", ".join(Concept.objects.values_list("name", flat=True))
        raise forms.ValidationError(
            f"There is no concept “{word}”. Label some photos with it first, on the Label page "
            f"or with import_labels. The concepts are: {known}."
        )
