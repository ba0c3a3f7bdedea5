from django.urls import path

from mastering.jobs import api, views

project_pages = [
    path("jobs/<int:job_id>/", views.progress, name="job"),
    path("jobs/<int:job_id>/cancel/", views.cancel, name="cancel-job"),
]
routes = [
    path("jobs/<int:job_id>/", api.JobDetail.as_view()),
    path("jobs/<int:job_id>/cancel/", api.JobCancel.as_view()),
]
project_routes = [path("jobs/", api.Jobs.as_view())]
