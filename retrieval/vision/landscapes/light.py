"""Times of day and kinds of weather."""

from dataclasses import dataclass

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Light:
    """`tint` multiplies all that the sun falls on; `glow` is how much it colours the sky."""

    name: str
    zenith: Colour
    horizon: Colour
    cloud: Colour
    cloud_shadow: Colour
    tint: Colour
    glow: float = 0
    cloudiness: float = 0


_NOON = Light(
    "at noon", (38, 98, 190), (176, 206, 234), (255, 255, 255), (168, 182, 206), (1.04, 1.03, 1)
)
_SUMMER = Light(
    "in summer",
    (62, 130, 214),
    (196, 220, 238),
    (255, 254, 250),
    (180, 192, 212),
    (1.1, 1.08, 0.98),
    cloudiness=-0.3,
)
LIGHTS = (
    _NOON,
    _NOON,
    _SUMMER,
    _SUMMER,
    Light(
        "in the morning",
        (92, 142, 204),
        (226, 226, 220),
        (255, 248, 236),
        (176, 180, 198),
        (1.04, 1, 0.92),
        glow=0.35,
    ),
    Light(
        "in the evening",
        (72, 116, 176),
        (244, 212, 166),
        (255, 232, 196),
        (150, 142, 160),
        (1.12, 0.95, 0.72),
        glow=0.6,
    ),
    Light(
        "at sunset",
        (58, 76, 132),
        (246, 160, 104),
        (255, 184, 136),
        (104, 84, 116),
        (0.88, 0.7, 0.58),
        glow=1,
    ),
    Light(
        "at dawn",
        (84, 108, 168),
        (236, 192, 188),
        (252, 210, 200),
        (130, 124, 160),
        (0.8, 0.76, 0.8),
        glow=0.3,
    ),
    Light(
        "under clouds",
        (128, 148, 178),
        (206, 213, 220),
        (232, 234, 238),
        (134, 143, 158),
        (0.86, 0.9, 0.9),
        cloudiness=1.2,
    ),
)
