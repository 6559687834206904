"""Answer from git history which gates applied to each change that landed, and how they stood then."""
