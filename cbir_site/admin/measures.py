from typing import Any

from django.contrib.admin.actions import delete_selected
from django.http import HttpRequest

from cbir_site.admin.lists import ListAdmin
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.models import SavedMeasure


class MeasureAdmin(ListAdmin):
    list_display = ["name", "weights", "aggregation", "saved_at"]
    list_filter = ["saved_at"]
    search_fields = ["name"]
    search_help_text = "Its name"
    actions = [delete_selected]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"definition": BUILT_IN["default"].to_json()}

    def weights(self, saved: SavedMeasure) -> str:
        weights = saved.measure.weights._asdict().items()
        return ", ".join(
            f"{name.replace('_', ' ')} {weight:.3g}" for name, weight in weights if weight
        )

    def aggregation(self, saved: SavedMeasure) -> str:
        return saved.measure.aggregation.name.lower()
