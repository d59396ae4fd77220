from django.urls import include, path

from webapp.collections.views import bin, collections, members

app_name = "collections"
in_collection = [
    path("", collections.overview, name="overview"),
    path("review/", collections.review, name="review"),
    path("settings/", collections.settings, name="settings"),
    path("delete/", collections.delete, name="delete"),
    path("bin/", bin.contents, name="bin"),
    path("bin/empty/", bin.empty, name="empty-bin"),
    path("members/", members.members, name="members"),
    path("members/<int:member_id>/remove/", members.remove_member, name="remove-member"),
    path("invitations/", members.invite, name="invite"),
    path("invitations/<int:invitation_id>/withdraw/", members.withdraw, name="withdraw"),
]
urlpatterns = [
    path("", collections.collection_list, name="list"),
    path("bin/", bin.deleted_collections, name="deleted"),
    path("bin/<int:deletion_id>/restore/", bin.restore, name="restore"),
    path("bin/<int:deletion_id>/erase/", bin.erase, name="erase"),
    path("join/<secret>/", members.join, name="join"),
    path("collections/<int:collection_id>/", include(in_collection)),
]
