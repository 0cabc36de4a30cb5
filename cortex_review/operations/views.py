from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.permissions import caller
from cortex_review.batches.changes import change_batch
from cortex_review.batches.models import Batch
from cortex_review.batches.serializers import (
    BatchChangeSerializer,
    BatchDetailSerializer,
)
from cortex_review.common.views import Resource
from cortex_review.operations.deletion import Deletion
from cortex_review.operations.rename import rename_batch, rename_dataset
from cortex_review.operations.serializers import DatasetNameSerializer, DeletionSerializer, DiscardSerializer
from cortex_review.reports.overview import batch_detail
from cortex_review.traces.selectors import datasets


class Deletable(Resource):
    @extend_schema(responses=DeletionSerializer, summary="Preview a deletion")
    @action(["get"], detail=True)
    def deletion(self, request: Request, pk: int) -> Response:
        return Response(Deletion.of(self.get_object()).preview())

    @extend_schema(
        parameters=[DiscardSerializer], responses={204: None}, summary="Delete, if there are no reviews"
    )
    def destroy(self, request: Request, pk: int) -> Response:
        Deletion.of(self.get_object()).carry_out(caller(request), **self.query(DiscardSerializer))
        return Response(status=204)


class DatasetDetail(Deletable):
    queryset = datasets()
    pagination_class = None

    @extend_schema(request=DatasetNameSerializer, responses=DatasetNameSerializer, summary="Rename a dataset")
    def partial_update(self, request: Request, pk: int) -> Response:
        dataset = self.get_object()
        rename_dataset(dataset, self.body(DatasetNameSerializer)["name"], caller(request))
        return Response({"name": dataset.name})


class BatchDetail(Deletable):
    queryset = Batch.objects.select_related("dataset").order_by("-pk")

    @extend_schema(responses=BatchDetailSerializer, summary="A batch and its readers' progress")
    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(batch_detail(self.get_object()))

    @extend_schema(request=BatchChangeSerializer, responses=BatchDetailSerializer, summary="Change a batch")
    def partial_update(self, request: Request, pk: int) -> Response:
        batch, changes = self.get_object(), self.body(BatchChangeSerializer)
        with transaction.atomic():
            if "name" in changes:
                rename_batch(batch, changes.pop("name"), caller(request))
            change_batch(batch, changes, caller(request))
        return Response(batch_detail(batch))
