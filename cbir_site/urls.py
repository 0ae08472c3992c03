from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from cbir_site import sign_in, views
from cbir_site.admin.site import site as admin_site
from cbir_site.api import root as api
from cbir_site.health import health
from cbir_site.passwords import SignInView

handler404 = api.not_found
urlpatterns = [
    path("", include("retrieval.concepts.urls")),
    path("", include("retrieval.similarity.urls")),
    path("", include("evaluation.urls")),
    path("library/", include("retrieval.library.urls")),
    path("photos/<int:pk>/", views.photo, name="photo"),
    path("insights/", views.insights, name="insights"),
    path("api/v1/", api.urls),
    path("health/", health, name="health"),
    path("sign-in/", SignInView.as_view(), name="sign_in"),
    path("insights/predictions/", include("evaluation.experiments.urls")),
    path("sign-in/<str:token>/", sign_in.follow_link, name="sign_in_link"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign_out"),
    path("admin/", admin_site.urls),
]
