from django.urls import URLResolver

app_name = "findings"
urlpatterns: list[URLResolver] = []
