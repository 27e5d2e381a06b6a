"""Reverse the sentiment of single sentences, in stages from the surest edits to the boldest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

import numpy as np

from antitone.rewriting.cached_model import CachedModel
from antitone.rewriting.extra_sites import insertions, predicates, unlisted_words
from antitone.rewriting.fills import Filler, Option, Question, by_rule
from antitone.rewriting.moves import Site, find_sites
from antitone.text.edits import Edit, apply_edits, merge_edits
from antitone.text.terms import Terms
from antitone.text.words import split_words

# In the model's log-odds
_ENOUGH = 3.5  # past this, only fluency counts
_LEAST_GAIN = 0.4
_LEAST_PULL = 0.5  # of a word by itself, for it to be taken as one of sentiment
_FLUENCY = 0.25  # for each nat of an option's score
# In nats of an option's score
_FLOOR = -13.0  # below this a further site reads too badly
_INSERTION = -2.0  # a word put in leaves the old sentiment standing
_SECOND_CHOICE = -3.5  # against the option in use
# For each sentence
_TRIALS, _UNLISTED, _INSERTIONS, _PREDICATES = 12, 3, 4, 3
_STEP = 128  # sentences, or questions to the filler, between two pauses

Item = TypeVar("Item")


def in_steps(items: Sequence[Item], pause: Callable[[], None]) -> Iterator[Sequence[Item]]:
    for start in range(0, len(items), _STEP):
        pause()
        yield items[start : start + _STEP]


@dataclass(eq=False)
class Choice:
    site: Site
    options: list[Option]  # best first, or the one in use


@dataclass(eq=False)
class Sentence:
    text: str
    offset: int  # in its review
    side: int  # of the sentiment that is to go
    protect: Terms
    lean: float = 0.0  # the log-odds of the other side, with the edits so far
    made: list[Choice] = field(default_factory=list)
    spare: list[Choice] = field(default_factory=list)
    opened: bool = False  # whether it has been offered extra sites

    def __post_init__(self) -> None:
        self.words = words = split_words(self.text)
        self.sites = [site for site in find_sites(self.text, words) if site.side == self.side]
        found = self.protect.find([word.key for word in words])
        self._protected = [(words[span.start].start, words[span[-1]].end) for _, span in found]

    def edits(self, variant: int = 0) -> list[Edit]:
        """A later `variant` takes later options."""
        return merge_edits(each.options[variant % len(each.options)].move.edits for each in self.made)

    def edits_besides(self, site: Site) -> list[Edit]:
        return merge_edits(each.options[0].move.edits for each in self.made if each.site is not site)

    def choices(self, sites: Iterable[Site], ranked: Iterable[list[Option]]) -> list[Choice]:
        """Less the options that touch a protected word."""
        choices = (
            Choice(site, list(filter(self._allows, each))) for site, each in zip(sites, ranked, strict=True)
        )
        return [choice for choice in choices if choice.options]

    def trials(self) -> list[tuple[Choice, Option, float]]:
        """The best changes that are left, each with its fluency: one more site, or another word at one."""
        trials = [
            (choice, option, option.score + _INSERTION * (not choice.site.words))
            for choice in self.spare
            for option in choice.options[:2]
        ]
        trials += [
            (choice, option, loss)
            for choice in self.made
            for option in choice.options[1:3]
            if (loss := option.score - choice.options[0].score) > _SECOND_CHOICE
        ]
        return sorted(trials, key=lambda each: (each[1] is not each[0].options[0], -each[1].score))[:_TRIALS]

    def tried(self, choice: Choice, option: Option) -> str:
        groups = [(option if each is choice else each.options[0]).move.edits for each in self.made]
        return apply_edits(self.text, merge_edits([*groups, option.move.edits]))

    def take(self, choice: Choice, option: Option) -> None:
        choice.options.sort(key=lambda each: each is not option)
        if choice in self.spare:
            self.spare.remove(choice)
            self.made.append(choice)

    def _allows(self, option: Option) -> bool:
        edits = option.move.edits
        return not any(
            edit.start < end and start < edit.end for edit in edits for start, end in self._protected
        )


class Reverser:
    """Each step takes many sentences, so that the models read in batches."""

    def __init__(self, cached: CachedModel, filler: Filler | None, pause: Callable[[], None]) -> None:
        self._cached, self._filler, self._pause = cached, filler, pause

    def score(self, sentences: Sequence[Sentence]) -> None:
        values = self._cached.polarities([apply_edits(each.text, each.edits()) for each in sentences])
        for sentence, value in zip(sentences, values.tolist(), strict=True):
            sentence.lean = -sentence.side * value

    def reverse_sure(self, sentences: Sequence[Sentence]) -> None:
        """Every site that surely carries the sentiment: half a reversal is no counterfactual."""
        sites = [[site for site in each.sites if site.sure] for each in sentences]
        for sentence, listed in zip(sentences, sites, strict=True):
            sentence.made = sentence.choices(listed, map(by_rule, listed))  # context for the ranking
        for sentence, choices in zip(sentences, self._ranked(sentences, sites), strict=True):
            sentence.made, used = choices, set()
            for choice in choices:  # each site was ranked by itself, so two may want the same word
                choice.options.sort(key=lambda option: option.move.kind == "swap" and option.move.new in used)
                used.add(choice.options[0].move.new)
        self.score(sentences)

    def offer_unsure(self, sentences: Sequence[Sentence]) -> None:
        self._offer(sentences, [[site for site in each.sites if not site.sure] for each in sentences])

    def offer_extra_sites(self, sentences: Sequence[Sentence]) -> None:
        """Words that the model reads as of the old side, and places for a new word or predicate.

        Where a sure word has been reversed, nouns and clauses stay: if the model still resists, what holds it
        may be a shortcut, and to edit that away would reverse no meaning.
        """
        sentences, unlisted, sites = [each for each in sentences if not each.opened], [], []
        for each in sentences:
            taken = {index for choice in each.made + each.spare for index in choice.site.words}
            arguments = each.text, each.words, each.side, taken, self._cached.model.candidates
            figurative, each.opened = not any(site.sure for site in each.sites), True
            words = (site for site in unlisted_words(*arguments) if site.sure or figurative)
            unlisted.append([(each.words[site.words.start].key, site) for site in words])
            clauses = predicates(each.text, each.words, each.side) if figurative else ()
            sites.append([*islice(insertions(*arguments), _INSERTIONS), *islice(clauses, _PREDICATES)])
        alone = iter(self._cached.polarities([key for found in unlisted for key, _ in found]).tolist())
        for sentence, found, listed in zip(sentences, unlisted, sites, strict=True):
            pulls = sorted(((sentence.side * next(alone), site) for _, site in found), key=lambda p: -p[0])
            listed += [site for pull, site in pulls[:_UNLISTED] if pull > _LEAST_PULL]
        self._offer(sentences, sites)

    def update_policy(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Make the one further change that helps each sentence most. Returns those that changed."""
        trials = [(sentence, sentence.trials()) for sentence in sentences]
        texts = [
            sentence.tried(choice, option) for sentence, listed in trials for choice, option, _ in listed
        ]
        values, changed = iter(self._cached.polarities(texts).tolist()), []
        for sentence, listed in trials:
            leans = -sentence.side * np.fromiter(islice(values, len(listed)), float)
            worths = np.minimum(leans, _ENOUGH) + _FLUENCY * np.array([fluency for *_, fluency in listed])
            if len(helpful := np.flatnonzero(leans > sentence.lean + _LEAST_GAIN)):
                best = helpful[worths[helpful].argmax()]
                sentence.take(*listed[best][:2])
                sentence.lean = leans[best]
                changed.append(sentence)
        return changed

    def _offer(self, sentences: Sequence[Sentence], sites: Sequence[Sequence[Site]]) -> None:
        for sentence, choices in zip(sentences, self._ranked(sentences, sites), strict=True):
            sentence.spare += [choice for choice in choices if choice.options[0].score > _FLOOR]

    def _ranked(self, sentences: Sequence[Sentence], sites: Sequence[Sequence[Site]]) -> list[list[Choice]]:
        listed = list(zip(sentences, sites, strict=True))
        asked = [Question(s.text, s.words, site, s.edits_besides(site)) for s, own in listed for site in own]
        ranked = (
            options
            for step in in_steps(asked, self._pause)
            for options in (self._filler.rank(step) if self._filler else [by_rule(q.site) for q in step])
        )
        return [sentence.choices(own, islice(ranked, len(own))) for sentence, own in listed]
