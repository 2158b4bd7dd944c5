"""Proposes rules from what went wrong in past sessions. No language model is called, and nothing fires unaccepted.

transcripts --gathering--> archive --mistakes, remarks--> waiting --> review
statements --adopting--> an agent's drafts --proposing--> review
"""

from recall.learning.mining import learn
from recall.learning.review import accept, get_proposal, list_proposals, reject

__all__ = ["accept", "get_proposal", "learn", "list_proposals", "reject"]
