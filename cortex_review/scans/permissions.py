from django.db.models import Exists, OuterRef, Q, QuerySet

from cortex_review.accounts.models import Role, User
from cortex_review.scans.models import Scan


def visible_scans(user: User) -> QuerySet[Scan]:
    """The examinations of a reader's batches, in every reconstruction, and an adjudicator's disputes."""
    if user.is_admin:
        return Scan.objects.all()
    same_examination = Scan.objects.filter(examination=OuterRef("examination"))
    theirs = Q(Exists(same_examination.filter(assignments__batch__reviewers=user)))
    if user.role == Role.ADJUDICATOR:
        theirs |= Q(Exists(same_examination.filter(items__state="disputed")))
        theirs |= Q(Exists(same_examination.filter(findings_lists__state="disputed")))
    return Scan.objects.filter(theirs)
