from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.common.views import Resource
from cortex_review.findings import serializers
from cortex_review.findings.selectors import scan_findings
from cortex_review.findings.totals import dataset_totals
from cortex_review.scans.models import Scan
from cortex_review.traces.selectors import datasets
from cortex_review.traces.stated_findings import named_findings


class Findings(Resource):
    permission_classes = [IsAuthenticated]
    pagination_class = None

    @extend_schema(responses=serializers.FindingNameSerializer(many=True), summary="The known findings")
    def list(self, request: Request) -> Response:
        return Response(serializers.FindingNameSerializer(named_findings(), many=True).data)


class ScanFindings(Resource):
    queryset = Scan.objects.all()

    @extend_schema(
        parameters=[serializers.FindingListQuerySerializer],
        responses=serializers.FindingListSerializer,
        summary="The findings that the traces of its examination state",
    )
    @action(["get"], detail=True)
    def findings(self, request: Request, pk: int) -> Response:
        # An admin who has still to read the examination gets it too. It is made from the traces' own words,
        # which they may open, and from no flag, score, verdict or original report.
        query = self.query(serializers.FindingListQuerySerializer)
        # A serializer would take longer over the thousands of mentions than reading them does.
        return Response(scan_findings(self.get_object(), **query))


class DatasetFindings(Resource):
    queryset = datasets()

    @extend_schema(responses=serializers.DatasetFindingsSerializer, summary="How common each finding is")
    @action(["get"], detail=True)
    def findings(self, request: Request, pk: int) -> Response:
        return Response(serializers.DatasetFindingsSerializer(dataset_totals(self.get_object())).data)
