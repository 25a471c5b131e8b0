"""The state of a review in the browser: its queues, answers, edited taxonomy and refits. No HTTP."""
