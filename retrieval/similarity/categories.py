"""The eleven kinds of query photo of Batko et al., and the weights they tuned for six of them."""

CATEGORIES = (
    "activities",
    "animals",
    "buildings",
    "food",
    "landscapes",
    "parts",
    "persons",
    "plants",
    "textures",
    "vehicles",
    "drawings",
)
SUGGESTED = "auto"  # Stands for whichever category is suggested for the query photo.
CATEGORY_CHOICES = [(category, category.capitalize()) for category in CATEGORIES]

# Each replaces only the CoPhIR weights that it names (section 3.3).
TUNED_WEIGHTS: dict[str, dict[str, float]] = {
    "buildings": {"edge_histogram": 9},
    "landscapes": {"color_layout": 3.5},
    "parts": {"edge_histogram": 6, "color_layout": 3.5},
    "persons": {"edge_histogram": 6, "color_layout": 0, "homogeneous_texture": 0},
    "vehicles": {"edge_histogram": 9, "homogeneous_texture": 0},
    "drawings": {"edge_histogram": 6, "color_layout": 3, "homogeneous_texture": 0},
}
