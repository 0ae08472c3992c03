from django.urls import path, re_path

from retrieval.similarity.views import distances, duplicates, similar

app_name = "similarity"
urlpatterns = [
    path("similar/", similar.page, name="similar"),
    path("similar/upload/", similar.upload, name="upload"),
    re_path(r"^similar/pictures/(?P<digest>[0-9a-f]{64})\.jpg$", similar.picture, name="picture"),
    path("similar/measures/", similar.save, name="save_measure"),
    path("similar/photos/<int:pk>/mpeg7.xml", similar.descriptors, name="descriptors"),
    path("similar/duplicates/", duplicates.page, name="duplicates"),
    path("similar/duplicates.csv", duplicates.download, name="duplicates_csv"),
    path("insights/distances/", distances.page, name="distances"),
    re_path(
        r"^insights/distances/(?P<table>[a-z]+)\.csv$", distances.download, name="distances_csv"
    ),
]
