from webapp.audit.api import quality
from webapp.audit.rereading import api as rereading

urlpatterns = [*quality.urlpatterns, *rereading.urlpatterns]
