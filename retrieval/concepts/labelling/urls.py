"""Pages inside the admin, and so in its namespace."""

from django.urls import path

from retrieval.concepts.labelling import label_views, pick_views, start_views, transfer_views

urlpatterns = [
    path("", start_views.start, name="index"),
    path("label/", label_views.label_next, name="label_next"),
    path("label/pick/", pick_views.label_pick, name="label_pick"),
    path("label/<int:pk>/", label_views.label_photo, name="label_photo"),
    path("label/<int:pk>/skip/", label_views.label_skip, name="label_skip"),
    path("label/restore/<int:pk>/<int:version>/", label_views.label_restore, name="label_restore"),
    path("label/quality/<int:pk>/", label_views.label_quality, name="label_quality"),
    path("import/", transfer_views.import_labels, name="import_labels"),
    path("export/", transfer_views.export_labels, name="export_labels"),
]
