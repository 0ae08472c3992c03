from django.urls import path, re_path

from retrieval.concepts.teaching import views as teaching_views
from retrieval.concepts.views import browse, demo, exports, layout, search

app_name = "concepts"
urlpatterns = [
    path("", search.search, name="search"),
    path("layout/", layout.layout, name="layout"),
    path("browse/", browse.browse, name="browse"),
    path("ticked/", browse.ticked, name="ticked"),
    re_path(r"^results\.(?P<kind>csv|txt)$", exports.results, name="export"),
    re_path(r"^ticked\.(?P<kind>csv|txt)$", exports.ticked, name="export_ticked"),
    path("demo/", demo.demo, name="demo"),
    path("insights/concepts/", teaching_views.concepts, name="concepts"),
    path("insights/concepts/new/", teaching_views.create, name="create"),
    path("insights/concepts/<int:pk>/", teaching_views.concept, name="concept"),
    path("insights/concepts/<int:pk>/teach/", teaching_views.teach, name="teach"),
    path("insights/detectors/<int:pk>/use/", teaching_views.use_detector, name="use_detector"),
]
