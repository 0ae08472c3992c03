from django.urls import path, re_path

from retrieval.concepts import search_views
from retrieval.concepts.teaching import views as teaching_views

app_name = "concepts"
urlpatterns = [
    path("", search_views.search, name="search"),
    path("layout/", search_views.layout, name="layout"),
    path("browse/", search_views.browse, name="browse"),
    re_path(r"^results\.(?P<kind>csv|txt)$", search_views.export, name="export"),
    path("demo/", search_views.demo, name="demo"),
    path("insights/concepts/", teaching_views.concepts, name="concepts"),
    path("insights/concepts/new/", teaching_views.create, name="create"),
    path("insights/concepts/<int:pk>/", teaching_views.concept, name="concept"),
    path("insights/concepts/<int:pk>/teach/", teaching_views.teach, name="teach"),
    path("insights/detectors/<int:pk>/use/", teaching_views.use_detector, name="use_detector"),
]
