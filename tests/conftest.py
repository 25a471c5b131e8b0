import os

# Only test_docs.py downloads a model. Other tests that need an encoder name a tiny one of their own.
os.environ["TAXOTOPIC_ENCODER"] = "none"
os.environ.pop("TAXOTOPIC_CACHE", None)
