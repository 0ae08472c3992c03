from django.utils.html import format_html
from django.utils.safestring import SafeString

from retrieval.concepts.grid import POSITIVE, SIDE, UNKNOWN
from retrieval.concepts.masks import MaskLabel
from retrieval.concepts.page.tiles import outline
from retrieval.library.models import Photo


def marked(photo: Photo, label: MaskLabel | None = None) -> SafeString:
    """The photo's thumbnail, with a label's painted and unknown patches on it."""
    marks = label and format_html(
        '<svg viewBox="0 0 {} {}" aria-hidden="true">'
        '<svg viewBox="0 0 10 10" preserveAspectRatio="none">'
        '<path class="painted" d="{}"/><path class="unknown" d="{}"/></svg></svg>',
        photo.width or SIDE,
        photo.height or SIDE,
        outline(label.patches == POSITIVE),
        outline(label.patches == UNKNOWN),
    )
    return format_html(
        '<span class="frame labelled"><img src="{}" alt="{}" loading="lazy">{}</span>',
        photo.thumbnail_url,
        photo,
        marks or "",
    )
