from typing import Self

from django.db import models

from cortex_review.jobs.models import Job
from cortex_review.scoring.models import Reply
from cortex_review.traces.models import Dataset, Record


def turns_name(dataset: str, run: str) -> str:
    return f"{dataset} · {run}"


class RunQuerySet(models.QuerySet["Run"]):
    def complete(self) -> Self:
        return self.filter(importing=None)


class Run(models.Model):
    """One model's results on a dataset. `format` is that of the dataset's records."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="runs", db_index=False)
    name = models.CharField(max_length=100)
    format = models.CharField(max_length=20)
    # MedRCube: the record that was asked, the reply and the authors' verdict, for each item.
    replies = models.JSONField(default=list)
    # DDx-TRACE: its turns are records of their own, so that readers can be given them.
    turns = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="+")
    # While its outputs are being stored or removed, the job that does so. Nobody sees the run until then.
    importing = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_run_a_name")]


class Output(models.Model):
    """What a model wrote for one question of a CORTEX dataset, as it was in the file."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="outputs", db_index=False)
    record = models.ForeignKey(Record, models.PROTECT, related_name="outputs")
    # A digest of the file's question, reference answer and output, by which a verdict with no scan is joined.
    key = models.CharField(max_length=24)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "record"], name="one_output_a_question")]


class RunJudge(models.Model):
    """A model that has judged some of a run's outputs, here by a rubric or elsewhere."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="judges", db_index=False)
    name = models.CharField(max_length=330)
    changed_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_judge_a_run")]


class Judgement(models.Model):
    judge = models.ForeignKey(RunJudge, models.CASCADE, related_name="judgements", db_index=False)
    output = models.ForeignKey(Output, models.CASCADE, related_name="judgements")
    # By stage, whether it is right. There is always a verdict on the answer.
    right = models.JSONField()
    # By criterion, where it was scored here.
    scores = models.JSONField(null=True)
    reply = models.ForeignKey(Reply, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judge", "output"], name="one_judgement_a_judge")]
