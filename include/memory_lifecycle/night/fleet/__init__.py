"""A fleet's night: discover, score by shard, choose, act by shard, audit. Each member takes the steps of `night`."""
