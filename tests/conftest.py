import os

# No test downloads a model. Those that need an encoder name a tiny one of their own.
os.environ["TAXOTOPIC_ENCODER"] = "none"
os.environ.pop("TAXOTOPIC_CACHE", None)
