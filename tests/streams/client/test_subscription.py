"""The names of a subscription that released programs reach through `Bot.subscription`."""


def test_policy_and_policy_for_are_aliases_of_the_bundle(system):
    subscription = system.bot(record=False).subscription
    assert subscription.policy is subscription.policy_for("ann") is subscription.bundle
