"""Kim and Ross's experiments, registered with the app that runs them."""

from webapp.experiments.kinds import Scheme, register_kinds, register_scheme
from webapp.genre.experiments.clusters import TwoClusters
from webapp.genre.experiments.comparisons import AgainstRest, AllGenres, ChosenGenres
from webapp.genre.vocabulary import genres_of

register_kinds(AllGenres(), AgainstRest(), ChosenGenres(), TwoClusters())
register_scheme(Scheme("genre", noun="genre", choices=genres_of))
