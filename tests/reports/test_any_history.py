"""Whatever readers and admins do, in any order, the figures, lists and exports equal a simple model's."""

import json
from collections import Counter
from statistics import fmean

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from cortex_review.exports.creation import create_export
from cortex_review.reports.drilldown import items_behind
from cortex_review.scans.models import Scan
from tests.reports.walk import figures_on, listed
from tests.reviews.work import (
    content_of,
    decide,
    dispute_on,
    edit,
    load,
    make_batch,
    ok,
    reopen,
    submit,
    take,
)
from tests.support import record

VERDICTS = {
    "accept": {"verdict": "accept"},
    "reworded": edit("Reworded.", "wording"),
    "left": edit("Left."),
    "reject": {"verdict": "reject", "reasons": ["wording"]},
}
FAULTY = ("left", "reject")
SCANS = {name: f"valid_{at // 2}_a_1.nii.gz" for at, name in enumerate("abcd")}
READERS = ("first", "second")
verdicts, traces, readers = (st.sampled_from(list(one)) for one in (VERDICTS, SCANS, READERS))


class Model:
    """Two readers give one verdict each on the answers of four traces."""

    def __init__(self):
        self.said, self.first_said, self.rulings = (
            {name: {} for name in SCANS},
            {name: {} for name in SCANS},
            {},
        )
        self.excluded, self.excluded_scans, self.removed, self.paused = set(), set(), set(), False

    def review(self, name, reader, verdict):
        if self.said[name].get(reader) != verdict:
            self.rulings.pop(name, None)
        self.said[name][reader] = verdict
        self.first_said[name].setdefault(reader, verdict)

    def opinions(self, name):
        return [self.rulings[name]] if name in self.rulings else list(self.said[name].values())

    def state(self, name):
        if name in self.excluded:
            return "excluded"
        if len(self.said[name]) < len(READERS):
            return "pending"
        agreed = set(self.opinions(name))
        return "disputed" if len(agreed) > 1 else "rejected" if agreed == {"reject"} else "verified"

    @property
    def counted(self):
        return [
            name for name in SCANS if name not in self.excluded and SCANS[name] not in self.excluded_scans
        ]

    def figures(self):
        """Each trace once for every time that a figure counts it."""
        reviews = [(name, verdict) for name in self.counted for verdict in self.said[name].values()]
        read = [name for name in self.counted if self.said[name]]
        twice = [name for name in self.counted if len(self.first_said[name]) > 1]

        def given(*kinds):
            return [name for name, verdict in reviews if verdict in kinds]

        def first_kinds(name):
            return {VERDICTS[verdict]["verdict"] for verdict in self.first_said[name].values()}

        return {
            "changed": given("reworded", *FAULTY),
            "substantive": given(*FAULTY),
            "reason:wording": given("reworded", "reject"),
            "stage:answer:edit": given("reworded", "left"),
            "type:openended:faulty": given(*FAULTY),
            "compared:answer": twice,
            "differ:answer": [name for name in twice if len(first_kinds(name)) > 1],
            "estimate:traces": read,
            "estimate:faulty": [name for name in read if set(self.opinions(name)) & set(FAULTY)],
            "estimate:disputed": [name for name in read if self.state(name) == "disputed"],
            **{
                f"work:submitted:{one}": [name for name in SCANS if one in self.said[name]] for one in READERS
            },
        }

    def sound(self):
        read = [name for name in self.counted if self.said[name]]
        return (
            fmean(fmean(one not in FAULTY for one in self.opinions(name)) for name in read) if read else None
        )

    def answers(self):
        verified = [name for name in self.counted if self.state(name) == "verified"]
        return {
            name: VERDICTS[self.opinions(name)[0]].get("text", f"The answer of {name}.") for name in verified
        }


@pytest.mark.slow
def test_figures_lists_and_exports_follow_any_history(api, admin, first, second):
    clients, manager = {one.username: api(one) for one in (first, second)}, api(admin)

    class Study(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.savepoint, self.model, self.held, self.imports = transaction.savepoint(), Model(), {}, 0
            records = [record(name, scan) for name, scan in SCANS.items()]
            self.batch = make_batch([first, second], records, readers=2, sample=len(records), seed=1)
            self.items = {item.record.source_id: item for item in self.batch.items.all()}

        def teardown(self):
            transaction.savepoint_rollback(self.savepoint)

        def change(self, **body):
            ok(manager.patch(f"/api/v1/batches/{self.batch.pk}/", body))

        @initialize(said=st.lists(verdicts, min_size=4, max_size=4))
        def begin(self, said):
            for reader, verdict in zip(READERS * 2, said, strict=True):
                self.read(reader, verdict)

        @rule(reader=readers, verdict=verdicts)
        def read(self, reader, verdict):
            model, assignment = self.model, take(clients[reader])
            left = [name for name in model.counted if reader not in model.said[name]]
            assert bool(assignment) == bool(left and not model.paused and reader not in model.removed)
            if assignment:
                name = assignment["record"]["id"]
                assert name in left
                ok(submit(clients[reader], assignment, answer=VERDICTS[verdict]))
                self.held[name, reader] = assignment
                model.review(name, reader, verdict)

        @rule(pick=st.integers(0, 7), verdict=verdicts)
        def amend(self, pick, verdict):
            name, reader = sorted(self.held)[pick % len(self.held)]
            model, client = self.model, clients[reader]
            assignment = self.held[name, reader] | {"revision": self.revision(name, reader)}
            taken = submit(client, assignment, answer=VERDICTS[verdict]).status_code == 200
            assert taken == (reader not in model.removed and SCANS[name] not in model.excluded_scans)
            if taken:
                assert reopen(client, assignment)["revision"] == assignment["revision"] + 1
                model.review(name, reader, verdict)

        def revision(self, name, reader):
            return self.items[name].assignments.get(reader__username=reader).revision

        def disputed(self):
            return [name for name in self.model.counted if self.model.state(name) == "disputed"]

        @precondition(disputed)
        @rule(pick=st.integers(0, 7), verdict=verdicts)
        def adjudicate(self, pick, verdict):
            name = self.disputed()[pick % len(self.disputed())]
            ok(decide(manager, dispute_on(manager, self.items[name]), answer=VERDICTS[verdict]))
            self.model.rulings[name] = verdict

        @rule()
        def pause_or_resume(self):
            self.model.paused ^= True
            self.change(state="paused" if self.model.paused else "open")

        @rule(reader=readers)
        def remove_or_restore(self, reader):
            self.model.removed = set() if self.model.removed else {reader}
            self.change(reviewers=[one for one in READERS if one not in self.model.removed])

        @rule(name=traces)
        def exclude_or_include(self, name):
            self.model.excluded ^= {name}
            self.model.rulings.pop(name, None)
            reason = "Flawed." * (name in self.model.excluded)
            ok(manager.post(f"/api/v1/items/{self.items[name].pk}/exclude/", {"reason": reason}))

        @rule(name=traces)
        def exclude_or_include_its_scan(self, name):
            self.model.excluded_scans ^= {SCANS[name]}
            reason = "Mirrored." * (SCANS[name] in self.model.excluded_scans)
            ok(manager.post(f"/api/v1/scans/{self.items[name].scan_id}/exclude/", {"reason": reason}))
            Scan.objects.filter(status="missing").update(status="found")

        @rule(name=traces)
        def import_again(self, name):
            self.imports += 1
            load(
                [record(name, SCANS[name], answer=f"Version {self.imports}."), record(f"new {self.imports}")]
            )

        @invariant()
        def agrees_with_the_model(self):
            model, batch = self.model, self.batch
            states = {name: model.state(name) for name in SCANS}
            progress = ok(manager.get(f"/api/v1/batches/{batch.pk}/"))["progress"]["states"]
            assert +Counter(progress) == Counter(states.values())
            for state in set(states.values()):
                assert listed(manager, batch, state=state) == [
                    name for name in SCANS if states[name] == state
                ]
            counts = dict(figures_on(manager, batch))
            for tag, names in model.figures().items():
                assert counts.get(tag, 0) == len(names), tag
                assert items_behind(batch, tag) == sorted({self.items[name].pk for name in names}), tag
            found = ok(manager.get(f"/api/v1/batches/{batch.pk}/estimate/"))["estimate"]
            assert (found and found["plain"]["value"]) == pytest.approx(model.sound())
            export = create_export(batch, "source")
            answers = {
                one["id"]: one["conversations"][1]["value"].split("\n")[-2]
                for one in json.loads(content_of(export))
            }
            assert (answers, export.records) == (model.answers(), len(answers))
            audit = json.loads(content_of(create_export(batch, "audit")))["items"]
            assert {item["id"]: item["state"] for item in audit} == states

    # One history by hand, so that the steps which need each other are sure to meet.
    study = Study()
    for step, *given in (
        (study.begin, ["left", "reject", "accept", "accept"]),
        (study.adjudicate, 0, "reworded"),
        (study.remove_or_restore, "first"),
        (study.amend, 0, "reject"),
        (study.import_again, "a"),
        (study.pause_or_resume,),
        (study.amend, 1, "left"),
        (study.exclude_or_include_its_scan, "a"),
    ):
        step(*given)
        study.agrees_with_the_model()
    study.teardown()
    run_state_machine_as_test(Study, settings=settings(max_examples=5, stateful_step_count=12))
