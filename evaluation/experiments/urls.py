from django.urls import path

from evaluation.experiments import views

app_name = "experiments"
urlpatterns = [
    path("", views.report, name="report"),
    path("run/", views.run, name="run"),
    path("<slug:name>.csv", views.spreadsheet, name="csv"),
]
