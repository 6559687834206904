"""GitHub Actions: an event in; annotations, outputs, a summary and a check run out. `job` ties these together:

event, targets, merge_queue, same_head         what to judge: each pull request at its own head
client, reviews, authorship                    what GitHub knows and the repository does not
publishing, log, file_annotations, check_run   reporting
reruns                                         restarting the earlier runs that a review has made outdated
"""
