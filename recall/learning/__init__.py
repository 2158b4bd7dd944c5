"""Proposes rules from what went wrong in past sessions. No language model is called, and nothing fires unaccepted.

transcripts --gathering--> archive --mistakes, remarks--> waiting --> review
statements --adopting--> an agent's drafts --proposing--> review
"""

from recall.learning.mining import Learned, forget, learn, mine_transcript
from recall.learning.proposal import Proposal
from recall.learning.review import EDITABLE, Accepted, accept, get_proposal, list_proposals, reject, reopen

__all__ = [
    "EDITABLE",
    "Accepted",
    "Learned",
    "Proposal",
    "accept",
    "forget",
    "get_proposal",
    "learn",
    "list_proposals",
    "mine_transcript",
    "reject",
    "reopen",
]
