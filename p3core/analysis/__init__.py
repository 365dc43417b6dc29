"""The analyses of "Learning to Flip the Bias of News Headlines" (Chen et al., 2018), on any texts."""
