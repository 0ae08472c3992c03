from django.urls import path

from retrieval.concepts import search_views

app_name = "concepts"
urlpatterns = [
    path("", search_views.search, name="search"),
    path("demo/", search_views.demo, name="demo"),
]
