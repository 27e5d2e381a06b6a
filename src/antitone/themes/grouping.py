"""Group opinions by subject. Each frequent word starts a theme, like themes merge, and vague ones go."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial import distance

from antitone.themes.encoder import unit
from antitone.themes.grammar import synonyms
from antitone.themes.naming import Terms, lemmas
from antitone.themes.vocabulary import SUBSTANCE

NO_THEME = -1
_SEEDS = 150  # words
_WORTH = 0.005  # the least that a theme must add to the mean cosine of all opinions with their centres
_RELATED = 0.25  # the cosine below which two themes never join
_DISTINCT = 0.3  # the cost for each opinion of the smaller theme, above which they never do
_TWINS = 0.35  # the likeness at which two themes are one
_NEAR = 0.24  # the cosine within which an opinion belongs to a theme
_LEAST_SHARE = 0.008  # of the opinions, in a theme
_LEAST_COVER = 0.33  # of a theme's opinions, that have one of its three chief words
_LEAST_FEELING = 0.3  # of a theme's opinions, that praise or blame
_MOST_OF_WHOLE = 0.62  # of a theme's opinions, that name the thing under review
_CENTRING = 0.9  # the part of the mean vector that is removed: all of it would leave a lone subject nothing
_SAID = 0.3  # added to the cosine of an opinion that says the name of a user's theme
_UNASKED = 0.2  # taken from the cosine with a found theme that is part of none of a user's
_NAME_WEIGHT = 10  # the number of opinions that a theme's name counts for
_MATCH = 0.22  # the likeness at which a found theme is part of a user's
_ROUNDS = 4

_Keywords = Sequence[set[str]]  # each way to say a name, as lemmas


@dataclass(frozen=True)
class Grouping:
    names: list[str]
    words: list[list[str]]  # each theme's chief words
    mean: np.ndarray
    centres: np.ndarray  # [centres, width]
    owners: np.ndarray  # each centre's theme, or NO_THEME
    meanings: np.ndarray  # [centres, width]: of each centre's chief words
    keywords: Sequence[_Keywords] = ()  # of a user's themes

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
            scores[:, self.owners == NO_THEME] -= _UNASKED
            own[said] = own[said].clip(0) + _SAID
        best = scores.argmax(1)
        themes = np.where(scores.max(1) > _NEAR, self.owners[best], NO_THEME)
        return themes, cosines[np.arange(len(best)), best]


def find_themes(vectors: np.ndarray, opinions: np.ndarray, terms: Terms) -> Grouping:
    """`opinions` has the fields of `OPINION`."""
    rows = np.flatnonzero(opinions["substance"] >= SUBSTANCE)
    mean = _CENTRING * vectors[rows].sum(0, np.float32) / max(1, len(rows))
    points, terms, feels = unit(vectors[rows] - mean), terms.of(rows), opinions["side"][rows] != 0
    least = max(2 if len(rows) < 100 else 4, _LEAST_SHARE * len(rows), min(2 * _LEAST_SHARE * len(rows), 15))
    groups = _joined(points, _seeds(points, terms, min(least, 3)), least)
    sound = [
        place for place, group in enumerate(groups) if len(group) >= least and _is_sound(group, terms, feels)
    ]
    centres = _centres(points, groups)
    meanings = unit(np.array([*map(terms.meaning, groups)]).reshape(centres.shape))
    likeness = np.minimum(*(each[sound] @ each[sound].T for each in (centres, meanings)))
    families, owners = _twinned(likeness, sound), np.full(len(groups), NO_THEME)
    for theme, family in enumerate(families):
        owners[family] = theme
    themes = [np.concatenate([groups[place] for place in family]) for family in families]
    names = terms.names(themes, _centres(points, themes))
    return Grouping(names, [*map(terms.chief, themes)], mean, centres, owners, meanings)


def given_themes(
    names: Sequence[str], name_vectors: np.ndarray, found: Grouping, vectors: np.ndarray, terms: Terms
) -> Grouping:
    """A user's themes. Each found one joins the user's that it is like, or keeps its opinions out of all."""
    vocabulary = terms.vocabulary
    others = [[word for word in synonyms(name) if word in vocabulary.vectors] for name in names]
    keywords = [[set(lemmas(each)) for each in (name, *own)] for name, own in zip(names, others, strict=True)]
    said = _saying(terms.texts, keywords)
    sayers = [unit(vectors[column] - found.mean).sum(0) for column in said.T]
    own = unit(_NAME_WEIGHT * unit(unit(vocabulary.toneless(name_vectors)) - found.mean) + sayers)
    meanings = unit(name_vectors - vocabulary.origin)
    for meaning, words in zip(meanings, others, strict=True):
        meaning[:] = unit(meaning + sum(vocabulary.vectors[word] for word in words))
    likeness = (found.centres @ own.T + found.meanings @ meanings.T) / 2
    owners = np.where(likeness.max(1) > _MATCH, likeness.argmax(1), NO_THEME)
    return Grouping(
        list(names),
        [[] for _ in names],
        found.mean,
        np.concatenate([own, found.centres]),
        np.concatenate([np.arange(len(names)), owners]),
        np.concatenate([meanings, found.meanings]),
        keywords,
    )


def _saying(texts: Sequence[str], keywords: Sequence[_Keywords]) -> np.ndarray:
    """[texts, themes]: whether a text has every word of a theme's name, or a synonym."""
    said = [
        [any(way and way <= used for way in ways) for ways in keywords]
        for used in map(set, map(lemmas, texts))
    ]
    return np.array(said, bool).reshape(len(texts), len(keywords))


def _seeds(points: np.ndarray, terms: Terms, least: float) -> list[np.ndarray]:
    """A frequent word stands for the mean of its opinions, and gathers those that are nearest."""
    seeds = np.argsort(-terms.totals, kind="stable")[:_SEEDS]
    return _members(points, unit(terms.matrix[:, seeds[terms.totals[seeds] >= least]].T @ points))


def _joined(points: np.ndarray, groups: list[np.ndarray], least: float) -> list[np.ndarray]:
    """Join groups while that costs little. After each quarter of them, the opinions choose theirs again."""
    before = 0
    while len(groups) > 1 and len(groups) != before:
        before, sums = len(groups), np.array([points[group].sum(0) for group in groups])
        sizes = np.array([len(group) for group in groups])
        while len(sums) > max(1, before * 3 // 4) and (pair := _cheapest(sums, sizes, least, len(points))):
            for values in (sums, sizes):
                values[pair[0]] += values[pair[1]]
            sums, sizes = np.delete(sums, pair[1], 0), np.delete(sizes, pair[1])
        groups = _members(points, unit(sums))
    for _ in range(_ROUNDS):
        groups = _members(points, _centres(points, groups))
    return groups


def _cheapest(sums: np.ndarray, sizes: np.ndarray, least: float, total: int) -> list[int] | None:
    """Ward's rule on the sphere: the two groups whose opinions would lose least cosine with their centres."""
    products = sums @ sums.T
    lengths = products.diagonal() ** 0.5
    costs = (
        np.add.outer(lengths, lengths) - (np.add.outer(lengths**2, lengths**2) + 2 * products).clip(0) ** 0.5
    )
    # Two small subjects cost little to join, even if they have nothing in common or one is very distinct.
    smaller = np.minimum.outer(sizes, sizes)
    apart = (products < _RELATED * np.outer(lengths, lengths)) | (costs > _DISTINCT * smaller)
    costs[apart & (smaller >= least)] = np.inf
    np.fill_diagonal(costs, np.inf)
    return [*map(int, divmod(costs.argmin(), len(costs)))] if costs.min() <= _WORTH * total else None


def _members(points: np.ndarray, centres: np.ndarray) -> list[np.ndarray]:
    if not len(centres):
        return []
    cosines = points @ centres.T
    nearest = np.where(cosines.max(1) > _NEAR, cosines.argmax(1), NO_THEME)
    return [group for place in range(len(centres)) if len(group := np.flatnonzero(nearest == place))]


def _centres(points: np.ndarray, groups: Sequence[np.ndarray]) -> np.ndarray:
    return unit(np.array([points[group].sum(0) for group in groups], np.float32).reshape(-1, points.shape[1]))


def _is_sound(group: np.ndarray, terms: Terms, feels: np.ndarray) -> bool:
    """Whether it has words in common, holds praise or blame, and is not about the thing as a whole."""
    return bool(
        terms.cover(group) >= _LEAST_COVER
        and feels[group].mean() >= min(_LEAST_FEELING, feels.mean() / 2)
        and terms.of_whole[group].mean() <= max(_MOST_OF_WHOLE, 1.5 * terms.of_whole.mean())
    )


def _twinned(likeness: np.ndarray, places: Sequence[int]) -> list[list[int]]:
    """The `places` in families. Twins point the same way, and their chief words mean the same."""
    if len(places) < 2:
        return [[place] for place in places]
    distances = distance.squareform((1 - likeness).clip(0), checks=False)
    families = hierarchy.fcluster(hierarchy.linkage(distances, "average"), 1 - _TWINS, "distance")
    return [np.array(places)[families == family].tolist() for family in np.unique(families)]
