"""The transcripts of every host, as a stream of tool calls, typed prompts, compactions and ends of turns."""
