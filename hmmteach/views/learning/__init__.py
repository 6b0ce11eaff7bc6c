"""Pictures of a model, and of EM changing it."""

PUBLIC = {"baum_welch": "view", "likelihood_surface": "surface_view", "diagram": "states"}
