from django.contrib.auth.views import LogoutView
from django.urls import path

from mastering.projects.api import accounts as accounts_api
from mastering.projects.api import projects as api
from mastering.projects.views import accounts, projects, sign_in, single_sign_on

pages = [
    path("sign-in/", sign_in.SignIn.as_view(), name="sign-in"),
    path("sign-in/oidc/", single_sign_on.step, {"is_back": False}, name="oidc"),
    path(
        "sign-in/oidc/back/",
        single_sign_on.step,
        {"is_back": True},
        name="oidc_authentication_callback",
    ),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", sign_in.ChangePassword.as_view(), name="password"),
    path("password/forgot/", sign_in.ForgotPassword.as_view(), name="forgot-password"),
    path("password/<uidb64>/<token>/", sign_in.SetPassword.as_view(), name="set-password"),
    path("tokens/", accounts.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", accounts.revoke, name="revoke-token"),
    path("accounts/", accounts.accounts, name="accounts"),
    path("accounts/<int:user_id>/", accounts.account, name="account"),
    path("accounts/log/", accounts.log, name="account-log"),
]
project_pages = [
    path("name/", projects.name, name="project-name"),
    path("members/", projects.members, name="members"),
    path("members/<int:member_id>/remove/", projects.remove, name="remove-member"),
    path("engine/", projects.engine, name="engine"),
    path("log/", projects.log, name="audit-log"),
]
routes = [
    path("projects/", api.Projects.as_view()),
    path("password/", accounts_api.Password.as_view()),
    path("tokens/", accounts_api.Tokens.as_view()),
    path("tokens/<int:token_id>/", accounts_api.TokenDetail.as_view()),
    path("accounts/", accounts_api.Accounts.as_view()),
    path("accounts/<int:user_id>/", accounts_api.AccountDetail.as_view()),
    path("accounts/<int:user_id>/password-link/", accounts_api.PasswordLink.as_view()),
    path("audit-log/", accounts_api.AccountLog.as_view()),
]
project_routes = [
    path("members/", api.Members.as_view()),
    path("members/<int:member_id>/", api.MemberDetail.as_view()),
    path("engine/", api.Engine.as_view()),
    path("audit-log/", api.AuditLog.as_view()),
]
