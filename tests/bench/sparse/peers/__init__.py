"""The peers of the sparse cases, which follow the rules of `bench.peers`."""
