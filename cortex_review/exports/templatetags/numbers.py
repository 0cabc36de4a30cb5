from django import template

from cortex_review.common.text import count
from cortex_review.reports import display

register = template.Library()
for _function in (display.named, display.percent, display.decimal, count):
    register.filter(_function.__name__, _function)
register.filter("share", lambda value: f"{value:.1%}")
register.filter("number", lambda value: f"{value:,}")
