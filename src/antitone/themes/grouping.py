"""Group opinions by subject. Each frequent word starts a theme, like themes merge, and vague ones go."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial import distance

from antitone.themes.encoder import unit
from antitone.themes.naming import Terms, lemmas
from antitone.themes.vocabulary import SUBSTANCE

NO_THEME = -1
_SEEDS = 150  # words
_WORTH = 0.005  # the least that a theme must add to the mean cosine of all opinions with their centres
_TWINS = 0.37  # the likeness at which two themes are one
_NEAR = 0.22  # the cosine within which an opinion belongs to a theme
_LEAST_SHARE = 0.008  # of the opinions, in a theme
_LEAST_COVER = 0.33  # of a theme's opinions, that have one of its three chief words
_LEAST_FEELING = 0.3  # of a theme's opinions, that praise or blame
_CENTRING = 0.9  # the part of the mean vector that is removed: all of it would leave a lone subject nothing
_SAID = 0.3  # added to the cosine of an opinion that says the name of a user's theme
_MATCH = 0.45  # the cosine at which a found theme is part of a user's
_ROUNDS = 4


@dataclass(frozen=True)
class Grouping:
    names: list[str]
    words: list[list[str]]  # each theme's chief words
    mean: np.ndarray
    centres: np.ndarray  # [centres, width]
    owners: np.ndarray  # each centre's theme, or NO_THEME
    keywords: Sequence[frozenset[str]] = field(default=())  # the lemmas that name each of a user's themes

    def assign(
        self, vectors: np.ndarray, substance: np.ndarray, texts: Sequence[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each opinion's theme, and its cosine with that."""
        if not len(self.centres):
            return np.full(len(vectors), NO_THEME), np.zeros(len(vectors))
        cosines = unit(vectors - self.mean) @ self.centres.T
        scores = np.where(substance[:, None] >= SUBSTANCE, cosines, -1)
        if self.keywords:  # their centres come first
            said = _saying(texts, self.keywords)
            own = scores[:, : len(self.keywords)]
            own[said] = own[said].clip(0) + _SAID
        best = scores.argmax(1)
        themes = np.where(scores.max(1) > _NEAR, self.owners[best], NO_THEME)
        return themes, cosines[np.arange(len(best)), best]


def find_themes(vectors: np.ndarray, opinions: np.ndarray, terms: Terms) -> Grouping:
    """`opinions` has the fields of `OPINION`."""
    rows = np.flatnonzero(opinions["substance"] >= SUBSTANCE)
    mean = _CENTRING * vectors[rows].sum(0, np.float32) / max(1, len(rows))
    points, terms, feels = unit(vectors[rows] - mean), terms.of(rows), opinions["side"][rows] != 0
    least = max(2 if len(rows) < 100 else 4, _LEAST_SHARE * len(rows))
    groups = _joined(points, _seeds(points, terms, min(least, 3)))
    feeling = min(_LEAST_FEELING, feels.sum() / max(1, len(rows)) / 2)
    sound = [
        place
        for place, group in enumerate(groups)
        if len(group) >= least and terms.cover(group) >= _LEAST_COVER and feels[group].mean() >= feeling
    ]
    families, owners = _twinned(points, groups, sound, terms), np.full(len(groups), NO_THEME)
    for theme, family in enumerate(families):
        owners[family] = theme
    themes = [np.concatenate([groups[place] for place in family]) for family in families]
    names = terms.names(themes, _centres(points, themes))
    return Grouping(names, [*map(terms.chief, themes)], mean, _centres(points, groups), owners)


def given_themes(
    names: Sequence[str], name_vectors: np.ndarray, found: Grouping, vectors: np.ndarray, texts: Sequence[str]
) -> Grouping:
    """A user's themes. Each found one joins the user's that it is like, or keeps its opinions out of all."""
    keywords = [frozenset(lemmas(name)) for name in names]
    said = _saying(texts, keywords)
    sayers = _centres(unit(vectors - found.mean), [np.flatnonzero(column) for column in said.T])
    own = unit(unit(name_vectors - found.mean) + sayers * (said.sum(0) / (said.sum(0) + 2))[:, None])
    cosines = found.centres @ own.T
    owners = np.where(cosines.max(1, initial=-1) > _MATCH, cosines.argmax(1), NO_THEME)
    centres, owners = np.concatenate([own, found.centres]), np.concatenate([np.arange(len(names)), owners])
    return Grouping(list(names), [[] for _ in names], found.mean, centres, owners, keywords)


def _saying(texts: Sequence[str], keywords: Sequence[frozenset[str]]) -> np.ndarray:
    """[texts, themes]: whether a text has every word of a theme's name."""
    said = [[bool(each) and each <= own for each in keywords] for own in map(set, map(lemmas, texts))]
    return np.array(said, bool).reshape(len(texts), len(keywords))


def _seeds(points: np.ndarray, terms: Terms, least: float) -> list[np.ndarray]:
    """A frequent word stands for the mean of its opinions, and gathers those that are nearest."""
    seeds = np.argsort(-terms.totals, kind="stable")[:_SEEDS]
    return _members(points, unit(terms.matrix[:, seeds[terms.totals[seeds] >= least]].T @ points))


def _joined(points: np.ndarray, groups: list[np.ndarray]) -> list[np.ndarray]:
    """Ward's method on the sphere: join the groups whose opinions lose least cosine with their centres."""
    while len(groups) > 1:
        sums = np.array([points[group].sum(0) for group in groups])
        goal = len(groups) * 3 // 4  # then the opinions choose their groups again
        while len(sums) > max(1, goal):
            products = sums @ sums.T
            squares = products.diagonal()
            costs = (
                np.add.outer(squares**0.5, squares**0.5)
                - (np.add.outer(squares, squares) + 2 * products) ** 0.5
            )
            np.fill_diagonal(costs, np.inf)
            if costs.min() > _WORTH * len(points):
                break
            first, second = sorted(np.unravel_index(costs.argmin(), costs.shape))
            sums[first] += sums[second]
            sums = np.delete(sums, second, 0)
        done = len(sums) == len(groups)
        groups = _members(points, unit(sums))
        if done:
            break
    for _ in range(_ROUNDS):
        groups = _members(points, _centres(points, groups))
    return groups


def _members(points: np.ndarray, centres: np.ndarray) -> list[np.ndarray]:
    if not len(centres):
        return []
    cosines = points @ centres.T
    nearest = np.where(cosines.max(1) > _NEAR, cosines.argmax(1), NO_THEME)
    return [group for place in range(len(centres)) if len(group := np.flatnonzero(nearest == place))]


def _centres(points: np.ndarray, groups: Sequence[np.ndarray]) -> np.ndarray:
    return unit(np.array([points[group].sum(0) for group in groups], np.float32).reshape(-1, points.shape[1]))


def _twinned(
    points: np.ndarray, groups: Sequence[np.ndarray], places: Sequence[int], terms: Terms
) -> list[list[int]]:
    """The groups at `places`, in families. Twins point the same way, and their chief words mean the same."""
    if not places:
        return []
    own = [groups[place] for place in places]
    views = np.hstack([_centres(points, own), unit(np.array([*map(terms.meaning, own)]))]) / 2**0.5
    distances = distance.squareform((1 - views @ views.T).clip(0), checks=False)
    if not len(distances):
        return [list(places)]
    families = hierarchy.fcluster(hierarchy.linkage(distances, "average"), 1 - _TWINS, "distance")
    return [np.array(places)[families == family].tolist() for family in np.unique(families)]
