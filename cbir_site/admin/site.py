from typing import Any

from django.contrib import admin
from django.urls import URLPattern, URLResolver, path
from django.views.generic import RedirectView

from cbir_site.admin.concepts import ConceptAdmin, DetectorAdmin
from cbir_site.admin.labels import LabelAdmin
from cbir_site.admin.measures import MeasureAdmin
from cbir_site.admin.photos import PhotoAdmin
from evaluation.admin import StudyAdmin
from evaluation.models import Study
from retrieval.concepts.labelling import urls as labelling
from retrieval.concepts.models import Concept, Detector, Label
from retrieval.library.models import Photo
from retrieval.similarity import category_views
from retrieval.similarity.models import SavedMeasure


class LabellingSite(admin.AdminSite):
    """The site's own sign-in and roles guard it, as they do every other page."""

    final_catch_all_view = False

    def get_urls(self) -> list[URLPattern | URLResolver]:
        sign_in: Any = RedirectView.as_view(pattern_name="sign_in", query_string=True)
        sign_in.login_required = False
        stock = super().get_urls()
        return [
            *labelling.urlpatterns,
            path("category/", category_views.categorise_next, name="categorise_next"),
            path("category/<int:pk>/", category_views.categorise, name="categorise"),
            path("login/", sign_in, name="login"),
            # Of Django's own pages, only the models' and what those link to.
            *(u for u in stock if isinstance(u, URLResolver) or u.name in ("jsi18n", "app_list")),
        ]


site = LabellingSite()
site.disable_action("delete_selected")
site.register(Photo, PhotoAdmin)
site.register(Concept, ConceptAdmin)
site.register(Label, LabelAdmin)
site.register(Detector, DetectorAdmin)
site.register(SavedMeasure, MeasureAdmin)
site.register(Study, StudyAdmin)
