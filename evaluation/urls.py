from django.urls import include, path, re_path

from evaluation.report import views as report
from evaluation.studies import views as studies
from evaluation.survey import views as survey

_of_a_study = [
    path("", studies.overview, name="study"),
    path("edit/", studies.edit, name="edit"),
    path("queries/", studies.queries, name="queries"),
    path("queries/<int:query>/", report.query, name="query"),
    path("pictures/", studies.pictures, name="pictures"),
    path("approve/", studies.approve, name="approve"),
    re_path(r"^(?P<action>close|reopen|retry|delete)/$", studies.control, name="control"),
    path("invitations/", studies.invite, name="invite"),
    path("invitations/<int:invitation>/revoke/", studies.revoke, name="revoke"),
    path("report/", report.report, name="report"),
    path("weights/", report.weights, name="weights"),
    path("<slug:name>.csv", report.spreadsheet, name="csv"),
    path("all.qrels", report.trec, {"kind": "qrels"}, name="qrels"),
    path("<int:condition>.qrels", report.trec, {"kind": "qrels"}, name="qrels"),
    path("<int:condition>.run", report.trec, {"kind": "run"}, name="run"),
]

app_name = "evaluation"
urlpatterns = [
    path("studies/", studies.studies, name="studies"),
    path("studies/new/", studies.new, name="new"),
    path("studies/<int:pk>/", include(_of_a_study)),
    path("survey/<slug:token>/", survey.invited, name="invited"),
    path("survey/<slug:token>/<int:pk>.jpg", survey.picture, name="picture"),
]
