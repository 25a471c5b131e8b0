"""From topic titles and unlabelled text to a tagger.

`fitting` learns a `model`. To tag, `features` reads a batch of documents, the `scorers` give log odds,
`combining` ranks the topics, `calibrating` turns ranks into probabilities, and `deciding` picks the tags.
"""
