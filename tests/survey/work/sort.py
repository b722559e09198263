while True:
    words = {"%x" % (i * 7919 % 10007): i for i in range(2000)}
    sorted(words, key=lambda word: word.upper().split("A"))
