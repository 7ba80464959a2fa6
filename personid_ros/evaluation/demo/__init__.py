"""The sample scene of `personid demo`, made from what the dependencies carry."""
