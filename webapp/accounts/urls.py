from django.contrib.auth.views import LogoutView
from django.urls import path

from webapp.accounts.views import administration, entry, own

app_name = "accounts"
urlpatterns = [
    path("login/", entry.Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("setup/<secret>/", entry.setup, name="setup"),
    path("password/<uidb64>/<token>/", entry.ChoosePassword.as_view(), name="choose-password"),
    path("account/", own.account, name="account"),
    path("account/password/", own.ChangePassword.as_view(), name="change-password"),
    path("account/tokens/<int:token_id>/revoke/", own.revoke_token, name="revoke-token"),
    path("people/", administration.person_list, name="people"),
    path("people/<int:user_id>/", administration.person, name="person"),
    path("people/<int:user_id>/password-link/", administration.password_link, name="password-link"),
]
