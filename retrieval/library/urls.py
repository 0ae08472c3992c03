from django.urls import path, re_path

from retrieval.library import picture_views, views

app_name = "library"
urlpatterns = [
    path("", views.library, name="library"),
    path("folders/", views.add_folder, name="add_folder"),
    path("folders/<int:pk>/move/", views.move_folder, name="move_folder"),
    path("folders/<int:pk>/remove/", views.remove_folder, name="remove_folder"),
    path("progress/", views.progress, name="progress"),
    path("upload/", views.upload, name="upload"),
    path("retry/", views.retry, name="retry"),
    path("retry/<int:pk>/", views.retry, name="retry"),
    path("jobs/<int:pk>/", views.job, name="job"),
    re_path(r"^(?P<action>pause|resume|rescan)/$", views.control, name="control"),
    re_path(
        r"^thumbnails/(?P<digest>[0-9a-f]{64})\.jpg$", picture_views.thumbnail, name="thumbnail"
    ),
    re_path(r"^previews/(?P<digest>[0-9a-f]{64})\.jpg$", picture_views.preview, name="preview"),
    path("originals/<int:pk>/", picture_views.original, name="original"),
    path("originals/", picture_views.originals, name="originals"),
]
