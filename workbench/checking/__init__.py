"""From a source's pictures to stored verdicts."""
