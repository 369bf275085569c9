test:
	@! grep bad *.cfg
