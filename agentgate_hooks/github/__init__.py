"""The gates as a check on GitHub: an event in; an exit code, annotations, a summary and a check run out.

event, origin, cases, landing     what to judge: each pull request at its own head, against the tip of the base
client, reviews, authorship       what GitHub knows and the repository does not
hearing, checking, confinement    the checks, on the head's files and without the token
evaluation                        those steps in order, around the one gate evaluation
publishing                        the report, through log, summary, annotating and check_run
reruns                            earlier runs that a review has overtaken
"""
