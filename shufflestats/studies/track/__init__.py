"""Where does a card go, or a slug? Does a target follow its key cards?"""
