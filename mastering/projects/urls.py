from django.contrib.auth import views as auth
from django.urls import path

from mastering.projects import api, views

pages = [
    path("", views.projects, name="projects"),
    path("sign-in/", auth.LoginView.as_view(), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("password/", views.PasswordChange.as_view(), name="password"),
    path("accounts/", views.accounts, name="accounts"),
]
project_pages = [
    path("members/", views.members, name="members"),
    path("members/<int:member_id>/remove/", views.remove, name="remove-member"),
]
routes = [path("projects/", api.Projects.as_view())]
project_routes = [
    path("", api.ProjectDetail.as_view()),
    path("members/", api.Members.as_view()),
]
