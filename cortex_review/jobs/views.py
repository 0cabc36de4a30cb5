from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.permissions import caller
from cortex_review.common.views import Resource
from cortex_review.jobs.models import Job
from cortex_review.jobs.serializers import JobFilterSerializer, JobResultSerializer, JobSerializer
from cortex_review.jobs.tasks import stop_job


@extend_schema_view(retrieve=extend_schema(summary="Get a job and its result"))
class Jobs(RetrieveModelMixin, Resource):
    serializer_class = JobResultSerializer
    queryset = Job.objects.order_by("-pk")

    @extend_schema(
        parameters=[JobFilterSerializer], responses=JobSerializer(many=True), summary="List background jobs"
    )
    def list(self, request: Request) -> Response:
        jobs = self.get_queryset().filter(**self.query(JobFilterSerializer))
        return self.page(jobs.defer("result", "arguments"), JobSerializer)

    @extend_schema(request=None, summary="Stop a job that checks, scores or generates traces")
    @action(["post"], detail=True)
    def stop(self, request: Request, pk: int) -> Response:
        stop_job(job := self.get_object())
        log_event(caller(request), "job_stopped", job.title)
        return self.retrieve(request)
